wavecnt_add_layer(traces COLD USES wavecnt_sim PRIVATE nlohmann_json::nlohmann_json)
