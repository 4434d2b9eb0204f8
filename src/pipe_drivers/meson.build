subdir('cpu')

driver_list = files('drivers.c')
