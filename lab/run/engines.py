"""Choosing the engine for a job."""

from lab.engine.types import Engine, Sampling
from lab.run.job import Options


def open_engine(source: str, sampling: Sampling, options: Options) -> Engine:
    """An engine that knows its identity. Weights are loaded only once there is something to generate."""
    if options.endpoint:
        from lab.engine.endpoint.engine import EndpointEngine

        return EndpointEngine(options.endpoint, source, sampling, options.concurrency)

    from lab.engine.local.engine import LocalEngine
    from lab.models.pull import pull
    from lab.models.weights import weights_hash

    path = pull(source)
    return LocalEngine(path, weights_hash(path), sampling, options.gpu_memory)
