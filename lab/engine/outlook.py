"""What can be said of a model on this machine before any of its weights are fetched."""

from lab.engine.gpu_check import require_gpu_in_use
from lab.engine.prospects import Outlook, Speed

__all__ = ["Outlook", "Speed", "look_ahead"]


def look_ahead(model: str, gpu_memory: float | None) -> Outlook:
    """Raises, naming a preset that would do, if the model cannot fit this machine's memory or disk."""
    require_gpu_in_use()  # before llama.cpp is imported, since it also explains a build that cannot be loaded

    from lab.engine.local.device import find_device
    from lab.engine.local.survey import survey

    return survey(model, find_device(gpu_memory))
