"""A few steps of training in JAX."""

import hashlib

import jax
import jax.numpy as jnp
import numpy


def loss(weights, batch):
    return jnp.mean((jnp.tanh(batch @ weights[0]) @ weights[1] - batch) ** 2)


@jax.jit
def step(weights, batch):
    return jax.tree.map(
        lambda old, slope: old - 0.1 * slope, weights, jax.grad(loss)(weights, batch)
    )


random = numpy.random.default_rng(0)
weights = [jax.device_put(random.random((64, 64), numpy.float32) / 64) for _ in range(2)]
for _ in range(20):
    weights = step(weights, random.random((32, 64), numpy.float32))
print("checksum", hashlib.sha256(numpy.array(jax.device_get(weights)).tobytes()).hexdigest()[:16])
