"""A pytest plug-in: tinygrad's tests call, as they load, a function that Debian 12's PyTorch lacks."""

import torch

if not hasattr(torch._C, "_get_privateuse1_backend_name"):
    torch._C._get_privateuse1_backend_name = lambda: "privateuseone"
