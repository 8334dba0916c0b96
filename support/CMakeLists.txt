wavecnt_add_layer(support USES wavecnt_abseil wavecnt_fmt PRIVATE Threads::Threads)
