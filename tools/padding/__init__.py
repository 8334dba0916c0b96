"""The parts of compare_padding.py."""
