"""The Python API. Its public names are those that `quotewire` itself exports."""
