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
};
