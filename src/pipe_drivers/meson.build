subdir('cpu')
