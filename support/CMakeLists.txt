wavecnt_add_layer(support USES wavecnt_abseil fmt::fmt PRIVATE Threads::Threads)
