wavecnt_add_layer(verifier USES wavecnt_lanes)
