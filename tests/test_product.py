import pytest
import torch

from transformer.model.product import product


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("leading", [(), (1,), (16,), (3, 5), (300,)])
@pytest.mark.parametrize(
    ("rows", "has_bias"), [(768, True), (1009, False), (1009, True), (5, True)]
)
def test_slices_give_the_product_and_its_gradients(monkeypatch, threads, leading, rows, has_bias):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    torch.manual_seed(0)
    width = 2**17 // rows + 1
    weight = torch.randn(width, rows, dtype=torch.float64).T  # laid out as GPT-2's are
    vectors = torch.randn(*leading, width, dtype=torch.float64)
    bias = torch.randn(rows, dtype=torch.float64) if has_bias else None
    given = [each.requires_grad_() for each in (vectors, weight, bias) if each is not None]

    ours = product(vectors, weight, bias)
    plain = torch.einsum("...i,oi->...o", vectors, weight) + (bias if has_bias else 0)

    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), given) for y in (ours, plain)))
