"""The workspace's folder, its settings, atomic writes, caches and model downloads."""
