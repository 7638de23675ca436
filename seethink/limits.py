"""The largest input that is taken. docs/limits.md gives the reasons."""

PICTURE_PIXELS = 250_000_000

ARCHIVE_MEMBERS = 1_000_000
ARCHIVE_BYTES = 100 * 10**9
# Beyond the first figure, an archive may unpack to only so many times its own size.
ARCHIVE_BYTES_AT_ANY_RATIO = 10**9
ARCHIVE_RATIO = 200

REPLY_CHARACTERS = 2_000_000
CELL_CHARACTERS = 200_000_000
NESTING = 100
ALIASED_VALUES = 100_000


def unpacked_bytes(packed: int) -> int:
    return min(ARCHIVE_BYTES, max(ARCHIVE_BYTES_AT_ANY_RATIO, ARCHIVE_RATIO * packed))
