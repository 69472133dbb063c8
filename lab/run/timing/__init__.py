"""How long a run takes: the work in its blocks, and what that work costs on a device."""
