subdir('cpu')
subdir('mesa')

driver_list = files('drivers.c')
