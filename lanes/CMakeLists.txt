wavecnt_add_layer(lanes USES wavecnt_analysis)
