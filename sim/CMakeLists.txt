wavecnt_add_layer(sim USES wavecnt_lanes)
