wavecnt_add_layer(disassembly COLD USES wavecnt_analysis)
