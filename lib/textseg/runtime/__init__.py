"""What runs a stored network: OpenVINO on a CPU, and PyTorch on a GPU."""
