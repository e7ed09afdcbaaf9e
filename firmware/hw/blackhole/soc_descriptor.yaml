# A Blackhole without its last two columns of cores, as tt-umd and tt-metal want a simulator to describe itself.
# Nodes are x-y on NoC 0. The figures are those of noc.h and memory_map.h.
arch_name: BLACKHOLE
grid: {x_size: 17, y_size: 12}
noc0_x_to_noc1_x: [16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]
noc0_y_to_noc1_y: [11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]

worker_l1_size: 1572864
harvested_workers: []
functional_workers: [
  1-2, 2-2, 3-2, 4-2, 5-2, 6-2, 7-2, 10-2, 11-2, 12-2, 13-2, 14-2,
  1-3, 2-3, 3-3, 4-3, 5-3, 6-3, 7-3, 10-3, 11-3, 12-3, 13-3, 14-3,
  1-4, 2-4, 3-4, 4-4, 5-4, 6-4, 7-4, 10-4, 11-4, 12-4, 13-4, 14-4,
  1-5, 2-5, 3-5, 4-5, 5-5, 6-5, 7-5, 10-5, 11-5, 12-5, 13-5, 14-5,
  1-6, 2-6, 3-6, 4-6, 5-6, 6-6, 7-6, 10-6, 11-6, 12-6, 13-6, 14-6,
  1-7, 2-7, 3-7, 4-7, 5-7, 6-7, 7-7, 10-7, 11-7, 12-7, 13-7, 14-7,
  1-8, 2-8, 3-8, 4-8, 5-8, 6-8, 7-8, 10-8, 11-8, 12-8, 13-8, 14-8,
  1-9, 2-9, 3-9, 4-9, 5-9, 6-9, 7-9, 10-9, 11-9, 12-9, 13-9, 14-9,
  1-10, 2-10, 3-10, 4-10, 5-10, 6-10, 7-10, 10-10, 11-10, 12-10, 13-10, 14-10,
  1-11, 2-11, 3-11, 4-11, 5-11, 6-11, 7-11, 10-11, 11-11, 12-11, 13-11, 14-11,
  ]

# A channel on each line.
dram_bank_size: 4294967296
dram:
  - [0-0, 0-1, 0-11]
  - [0-2, 0-10, 0-3]
  - [0-9, 0-4, 0-8]
  - [0-5, 0-7, 0-6]
  - [9-0, 9-1, 9-11]
  - [9-2, 9-10, 9-3]
  - [9-9, 9-4, 9-8]
  - [9-5, 9-7, 9-6]

# tt-metal's banks. An endpoint is one of a channel's three nodes, for each NoC.
dram_view_size: 4278190080
dram_views:
  - {channel: 0, address_offset: 0, worker_endpoint: [2, 1], eth_endpoint: [2, 1]}
  - {channel: 1, address_offset: 0, worker_endpoint: [0, 1], eth_endpoint: [0, 1]}
  - {channel: 2, address_offset: 0, worker_endpoint: [0, 1], eth_endpoint: [0, 1]}
  - {channel: 3, address_offset: 0, worker_endpoint: [0, 1], eth_endpoint: [0, 1]}
  - {channel: 4, address_offset: 0, worker_endpoint: [2, 1], eth_endpoint: [2, 1]}
  - {channel: 5, address_offset: 0, worker_endpoint: [2, 1], eth_endpoint: [2, 1]}
  - {channel: 6, address_offset: 0, worker_endpoint: [2, 1], eth_endpoint: [2, 1]}
  - {channel: 7, address_offset: 0, worker_endpoint: [2, 1], eth_endpoint: [2, 1]}

# These only answer the host.
eth_l1_size: 524288
eth: [1-1, 16-1, 2-1, 15-1, 3-1, 14-1, 4-1, 13-1, 5-1, 12-1, 6-1, 11-1, 7-1, 10-1]
arc: [8-0]
pcie: [2-0, 11-0]
security: [8-2]
l2cpu: [8-3, 8-9, 8-5, 8-7]
router_only: [1-0, 3-0, 4-0, 5-0, 6-0, 7-0, 10-0, 12-0, 13-0, 14-0,
  8-1, 8-10, 8-8, 8-6, 8-4, 8-11,
  15-2, 15-3, 15-4, 15-5, 15-6, 15-7, 15-8, 15-9, 15-10, 15-11,
  16-2, 16-3, 16-4, 16-5, 16-6, 16-7, 16-8, 16-9, 16-10, 16-11]

features:
  noc: {translation_id_enabled: True}
  unpacker: {version: 2, inline_srca_trans_without_srca_trans_instr: True}
  math: {dst_size_alignment: 32768}
  packer: {version: 2}
  overlay: {version: 2}
