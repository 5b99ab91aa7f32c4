# The one exception is ENUM_VALUE_PREFIX, for enums that were released with short value names.
# Each of those has a `buf:lint:ignore` comment of its own, so that a new enum must follow the rule.
version: v2
lint:
  use:
    - STANDARD
