wavecnt_add_layer(traces USES wavecnt_sim)
