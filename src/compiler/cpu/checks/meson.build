compiler_sources += files(
  'check_barriers.c',
  'check_bounds.c',
  'checks.c',
  'poll_alarm.c',
  'track_objects.c',
  'watch_calls.c',
)
