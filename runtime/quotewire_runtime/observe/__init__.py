"""What a worker tells its operators: health, metrics and traces."""
