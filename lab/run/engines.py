"""Choosing the engine for a job."""

from lab.engine.outlook import Outlook, look_ahead
from lab.engine.types import Engine, Sampling
from lab.run.job import Options


def outlook_for(source: str, options: Options) -> Outlook | None:
    """None for a server. It raises if the model cannot fit this machine."""
    return None if options.endpoint else look_ahead(source, options.gpu_memory)


def open_engine(source: str, sampling: Sampling, options: Options) -> Engine:
    """An engine that knows its identity. Weights are loaded only once there is something to generate."""
    if options.endpoint:
        from lab.engine.endpoint.engine import EndpointEngine

        return EndpointEngine(options.endpoint, source, sampling, options.concurrency)

    from lab.engine.gpu_check import require_gpu_in_use

    require_gpu_in_use()  # before llama.cpp is imported, since it also explains a build that cannot be loaded

    from lab.engine.local.engine import LocalEngine
    from lab.models.pull import pull
    from lab.models.weights import weights_hash

    path = pull(source, options.verbose)
    return LocalEngine(path, weights_hash(path), sampling, options.gpu_memory)
