"""A transformer's MLP block and one attention head, with every tensor left on the device."""

from typing import Any, Callable

import numpy as np

import cradle


def mlp(x: Any, gain: Any, shift: Any, up: Any, up_bias: Any, down: Any, down_bias: Any) -> Any:
    hidden = cradle.gelu(cradle.layer_norm(x, gain, shift) @ up + up_bias)
    return x + (hidden @ down + down_bias)


def attention(x: Any, to_query: Any, to_key: Any, to_value: Any, mask: Any) -> Any:
    query, key, value = x @ to_query, x @ to_key, x @ to_value
    scores = query @ cradle.transpose(key) * query.shape[-1] ** -0.5
    return cradle.softmax(scores + mask) @ value


def operands(tokens: int = 50, width: int = 96, head: int = 64) -> tuple[list[Any], list[Any]]:
    """Arrays for the two, with a batch of two sequences and a causal mask."""
    normal = np.random.default_rng(0).standard_normal

    def weight(rows: int, columns: int) -> Any:
        return normal((rows, columns)) * rows**-0.5

    x = normal((2, tokens, width))
    mask = np.triu(np.full((tokens, tokens), -np.inf), 1)
    return ([x, 1 + normal(width) / 8, normal(width) / 8, weight(width, 4 * width),
             normal(4 * width) / 8, weight(4 * width, width), normal(width) / 8],
            [x, weight(width, head), weight(width, head), weight(width, head), mask])


if __name__ == "__main__":
    device = cradle.device()
    blocks: list[Callable[..., Any]] = [mlp, attention]
    for block, arrays in zip(blocks, operands()):
        result = block(*(device.upload(x, dtype="bf16", layout="tiled") for x in arrays))
        print(f"{block.__name__}: {result}, starting {result.numpy()[0, 0, :3]}")
