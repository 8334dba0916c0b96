wavecnt_add_layer(traces USES wavecnt_sim PRIVATE nlohmann_json::nlohmann_json)
