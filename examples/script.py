"""Built-in ops from Python, checked against numpy."""

import numpy as np

import cradle

x = np.linspace(-80, 80, 100_000, dtype=np.float32)
np.testing.assert_allclose(cradle.i0(x, dtype="fp32"), np.i0(x.astype(float)), rtol=3e-7)
print("i0:", cradle.device().stats)

image = np.random.default_rng(0).integers(-99, 99, (1, 10, 10, 512))
pooled = cradle.max_pool2d(image, kernel_size=9, stride=1, padding=4)
np.testing.assert_array_equal(pooled[0, 4, 5], image[0, :9, 1:].max(axis=(0, 1)))
print("max_pool2d:", cradle.device().stats)
