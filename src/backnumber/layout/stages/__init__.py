"""The layout job's stages. Each module plans its partitions and computes one of them."""
