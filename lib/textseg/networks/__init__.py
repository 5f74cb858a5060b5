"""The PyTorch networks. They know tensors, and nothing of files or reports."""
