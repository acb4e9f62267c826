"""What services run on: transports, the model client, the store, settings and logs."""
