foreach name : ['async_copies', 'atomics', 'image_formats', 'image_sampling', 'work_items']
  test(name, executable(name, name + '.c', dependencies: harness), suite: 'library', kwargs: test_defaults)
endforeach
