"""The network definitions, shared by training and inference, and their weight files.

The names of submodule attributes, such as `down` and `out`, are tensor keys in weight files and must not change.
"""
