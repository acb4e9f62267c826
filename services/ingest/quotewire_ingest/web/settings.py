"""What the crawler may fetch, and how much of it."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from quotewire_runtime.settings import EnvSettings

_MIB = 1024 * 1024


class CrawlSettings(EnvSettings):
    """Byte limits count what arrives after decompression."""

    allow_private_addresses: bool = False
    crawl_max_pages: PositiveInt = 500
    crawl_max_page_bytes: PositiveInt = 10 * _MIB
    crawl_max_file_bytes: PositiveInt = 100 * _MIB
    crawl_max_total_bytes: PositiveInt = 200 * _MIB
    crawl_max_seconds: PositiveFloat = 600
    crawl_request_timeout_seconds: PositiveFloat = 60
    crawl_delay_seconds: NonNegativeFloat = 0.25
    crawl_connections_per_host: PositiveInt = 2
    crawl_retries: NonNegativeInt = 3
    crawl_retry_wait_seconds: NonNegativeFloat = 1
