from lab.engine.local.native.devices import Gpu, built_for_gpu, cpu_name, gpus

__all__ = ["Gpu", "built_for_gpu", "cpu_name", "gpus"]
