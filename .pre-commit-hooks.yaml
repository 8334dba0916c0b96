- id: wavecnt
  name: wavecnt verify-waits
  description: Finds missing waits in AMD GPU assembly and code objects. It builds wavecnt once, which needs what tools/setup installs.
  entry: wavecnt verify-waits
  language: python
  files: \.(s|S|asm|amdgcn|isa|co|hsaco)$
  require_serial: true
- id: wavecnt-system
  name: wavecnt verify-waits
  description: The same, with the wavecnt that is on the PATH.
  entry: wavecnt verify-waits
  language: system
  files: \.(s|S|asm|amdgcn|isa|co|hsaco)$
  require_serial: true
