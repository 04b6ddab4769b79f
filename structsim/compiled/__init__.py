"""What compiled code is written with: decorators, SIMD lanes and hashes."""
