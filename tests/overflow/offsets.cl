kernel void volume(global float* p, int rows, int columns) {
  int column = __builtin_amdgcn_workgroup_id_x() * 16 + __builtin_amdgcn_workitem_id_x();
  int row = __builtin_amdgcn_workgroup_id_y() * 16 + __builtin_amdgcn_workitem_id_y();
  int plane = __builtin_amdgcn_workgroup_id_z();
  if (row < rows && column < columns) p[(plane * rows + row) * columns + column] = 1;
}
