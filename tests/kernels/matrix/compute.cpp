/* The matrix unit's operations, on buffers 0 and 1. After the recipe come Dst's format, the
 * fidelity and the recipe's own arguments. */
#include "llk/compute.h"

#include "floor/floor.h"
#include "tests/kernels/matrix/recipes.h"

enum { A, B, OUT = 16, FIRST_OWN = 3 };

static uint32_t own(uint32_t index)
{
    return get_arg_val(FIRST_OWN + index);
}

template <typename Work> static void half(uint32_t tiles, Work work)
{
    tile_regs_acquire();
    work();
    tile_regs_commit();
    tile_regs_wait();
    pack_block(0, OUT, tiles);
    tile_regs_release();
}

#define FORM(number, call, init)                                                                   \
    case number:                                                                                   \
        init(A, B);                                                                                \
        for (uint32_t page = 0; page < get_tensor(0)->pages; page += 2)                            \
            half(2, [=] { call(A, B, page + 1, page + 1, 1), call(A, B, page, page, 0); });        \
        break;

#define FORMS(first, name)                                                                         \
    FORM(first, name##_tiles, name##_tiles_init)                                                   \
    FORM(first + 1, name##_tiles_bcast_rows, name##_bcast_rows_init_short)                         \
    FORM(first + 2, name##_tiles_bcast_cols, name##_bcast_cols_init_short)                         \
    FORM(first + 3, name##_tiles_bcast_scalar, name##_bcast_scalar_init_short)

static void run_binary()
{
    switch (own(0)) {
        FORMS(0, add)
        FORMS(4, sub)
        FORMS(8, mul)
    }
}

/* Each result takes three tiles. */
static void run_reduce()
{
    auto type = static_cast<pool_type>(own(0));
    auto dim = static_cast<reduce_dim>(own(1));
    reduce_init(type, dim, A, B, OUT);
    for (uint32_t first = 0; first < get_tensor(0)->pages; first += 6)
        half(2, [=] {
            for (uint32_t i = 0; i < 6; i++)
                reduce_tile(type, dim, A, B, first + i, 0, i / 3);
        });
    reduce_uninit();
}

static void run_product(bool in_l1)
{
    uint32_t rows = own(0), columns = own(1), depth = own(2), transposed = own(3);
    if (rows * columns > dst_tiles())
        mm_block_init(A, B, OUT, transposed, columns, rows, depth);
    else
        mm_block_init_short(A, B, transposed, columns, rows, depth);
    auto step = [=](uint32_t k) {
        matmul_block(A, B, k, k * columns, 0, transposed, columns, rows, depth);
    };
    if (!in_l1) {
        half(rows * columns, [=] {
            for (uint32_t k = 0; k < depth; k++)
                step(k);
        });
        return;
    }
    for (uint32_t k = 0; k < depth; k++) {
        tile_regs_acquire();
        step(k);
        tile_regs_commit();
        tile_regs_wait();
        pack_reconfig_l1_acc(k != 0);
        pack_block_at(0, OUT, 0, rows * columns);
        tile_regs_release();
    }
}

static void run_transpose()
{
    transpose_wh_init_short(A);
    for (uint32_t page = 0; page < get_tensor(0)->pages; page += 2)
        half(2, [=] { transpose_wh_tile(A, page + 1, 1), transpose_wh_tile(A, page, 0); });
}

/* floor(floor(a + a b) + a b) and then b and its transpose, with no init after an op. */
static void run_interleaved()
{
    half(1, [] {
        copy_tile(A, 0, 0);
        mm_init_short(A, B);
        for (uint32_t times = 0; times < 2; times++) {
            matmul_tiles(A, B, 0, 0, 0);
            floor_tile(0);
        }
    });
    half(2, [] {
        copy_tile(B, 0, 0);
        transpose_wh_init_short(B);
        transpose_wh_tile(B, 0, 1);
    });
}

static void misuse(uint32_t recipe)
{
    if (recipe == after_dst_format) {
        mm_init_short(A, A);
        dst_set_format(FORMAT_BF16);
    }
    tile_regs_acquire();
    if (recipe == after_dst_format)
        matmul_block(A, A, 0, 0, 0, false, 1, 1, 1);
    if (recipe == other_broadcast) {
        mul_bcast_rows_init_short(A, B);
        mul_tiles_bcast_cols(A, B, 0, 0, 0);
    }
    if (recipe == other_dimension) {
        reduce_init(POOL_SUM, REDUCE_ROW, A, B, OUT);
        reduce_tile(POOL_SUM, REDUCE_COL, A, B, 0, 0, 0);
    }
    if (recipe == after_product) {
        transpose_wh_init_short(A);
        mm_init_short(A, A);
        transpose_wh_tile(A, 0, 0);
    }
    if (recipe == other_init)
        sub_tiles_init(A, B);
    if (recipe == after_copy || recipe == other_format)
        add_tiles_init(A, B);
    if (recipe == after_copy)
        copy_tile(A, 0, 1);
    if (recipe == other_format)
        add_tiles(B, A, 0, 0, 0);
    if (recipe == other_transpose) {
        mm_init_short(A, B);
        matmul_tiles(A, B, 0, 0, 0, true);
    }
    add_tiles(A, B, 0, 0, 0);
}

void kernel_main()
{
    uint32_t recipe = get_arg_val(0);
    if (recipe == transpose)
        transpose_wh_init(A, OUT);
    else
        binary_op_init_common(A, B, OUT);
    if (get_arg_val(1))
        dst_set_format(static_cast<cradle_dtype>(get_arg_val(1)));
    set_math_fidelity(static_cast<math_fidelity>(get_arg_val(2)));
    cb_wait_front(A, get_tensor(0)->pages);
    cb_wait_front(B, get_tensor(1)->pages);
    cb_reserve_back(OUT, get_tensor(2)->pages);
    if (recipe == binary)
        run_binary();
    else if (recipe == reduce)
        run_reduce();
    else if (recipe == product || recipe == product_in_l1)
        run_product(recipe == product_in_l1);
    else if (recipe == transpose)
        run_transpose();
    else if (recipe == interleaved)
        run_interleaved();
    else
        misuse(recipe);
    cb_push_back(OUT, get_tensor(2)->pages);
}
