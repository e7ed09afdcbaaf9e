#include "tests/device/mock_card/mock_card.h"

const struct mock_chip mock_chip = {
    .pci_device = 0x401E,
    .niu = 0x1FD20000,
    .window_size = 1 << 20,
    .table = 0x130,
    .entry_bits = 4,
    .static_channel = true,
    .cards = {{"n300", {0, 6, 1, 2, 3, 4, 5, 8, 9, 11, 7, 10}, 6},
              {"n150", {0, 6, 2, 3, 4, 5, 7, 8, 9, 10, 11, 1}, 6}},
};

bool mock_has_node(unsigned x, unsigned y)
{
    bool is_dram = (x == 0 && y != 2 && y != 3 && y != 4 && y != 8 && y != 9 && y != 10) || x == 5;
    return (x - 18 < 8 && y - 18 < 8) || (is_dram && y < 12);
}
