#include "tests/device/mock_card/mock_card.h"

const struct mock_chip mock_chip = {
    .pci_device = 0xB140,
    .niu = 0x1FD04000,
    .window_size = 2 << 20,
    .table = 0x118,
    .entry_bits = 5,
    .forbidden_resets = 1 << 10,
    .zero_fields = {0x04, 0x24, 0x2C},
    .cards = {{"p100", {0, 1, 2, 4, 5, 6, 7, 10, 8, 9, 11, 13, 14, 15, 16, 3, 12}, 7},
              {"p150", {0, 2, 3, 4, 5, 6, 7, 10, 8, 9, 11, 12, 13, 14, 15, 1, 16}, 8},
              {"p150 with every column",
               {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
               8}},
};

bool mock_has_node(unsigned x, unsigned y)
{
    if (x - 17 < 2 && y - 12 < 12)
        return (x - 17) * 4 + (y - 12) / 3 < mock.card->dram_groups;
    return (x - 1 < 7 || x - 10 < 5) && y - 2 < 10;
}
