# ALIAS: this whole file
from transformer.training import initialization

config_for, newborn = initialization.config_for, initialization.initial_network
