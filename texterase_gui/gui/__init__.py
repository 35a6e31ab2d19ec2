"""The editor. Qt is imported nowhere else."""
