wavecnt_add_layer(analysis USES wavecnt_kernel)
