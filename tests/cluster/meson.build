if not mpi.found()
  subdir_done()
endif

paused_solver = executable('halo_exchange_paused', halo_exchange_source, 'pause_at_finalize.c',
  dependencies: [opencl, mpi])

foreach case : ['ranks_keep_to_their_cores', 'ranks_share_one_cache', 'unlike_processors_share_one_cache']
  test(case.replace('_', ' '), python, args: [files('test_ranks.py'), case, paused_solver],
    suite: 'long', is_parallel: false, kwargs: test_defaults)
endforeach

test('ranks keep to their gpus', python, args: [files('test_ranks.py'), 'ranks_keep_to_their_gpus', paused_solver],
  suite: 'long',
  kwargs: test_defaults + {
    'env': test_environment + {'LD_LIBRARY_PATH': test_libcuda_folder},
    'depends': test_defaults['depends'] + test_libcuda,
  },
)
