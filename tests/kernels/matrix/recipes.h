/* The first argument of the program. */
enum recipe {
    binary,
    reduce,
    product,
    product_in_l1,
    transpose,
    interleaved,
    without_init,
    other_init,
    after_copy,
    other_format,
    other_transpose,
    other_broadcast,
    other_dimension,
    after_dst_format,
    after_product,
};
