"""The largest input that is taken. docs/limits.md gives the reasons."""

PICTURE_PIXELS = 250_000_000

ARCHIVE_MEMBERS = 1_000_000
ARCHIVE_BYTES = 100 * 10**9
# Beyond the first figure, an archive may unpack to only so many times its own size.
ARCHIVE_BYTES_AT_ANY_RATIO = 10**9
ARCHIVE_RATIO = 200

REPLY_CHARACTERS = 2_000_000
CELL_CHARACTERS = 200_000_000
COLUMNS = 20_000
NESTING = 100
ALIASED_VALUES = 100_000

LOCK_SECONDS = 24 * 3600  # the holder may be captioning a whole dataset
BRIEF_LOCK_SECONDS = 600
SILENCE_SECONDS = 60  # of a download's server
SLOWEST_BYTES_A_SECOND = 1000
HUB_SECONDS = 10  # for an answer about a model or dataset


def unpacked_bytes(packed: int) -> int:
    return min(ARCHIVE_BYTES, max(ARCHIVE_BYTES_AT_ANY_RATIO, ARCHIVE_RATIO * packed))
