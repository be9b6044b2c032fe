from types import SimpleNamespace

import moderngl
import pytest

from fragreel.core.errors import FragreelError, InputError
from fragreel.renderer.picture import choice
from fragreel.renderer.picture.opengl.drawer import OpenGlDrawer
from fragreel.renderer.picture.software.drawer import SoftwareDrawer


@pytest.fixture(autouse=True)
def a_graphics_device(monkeypatch, tmp_path):
    monkeypatch.delenv(choice.VARIABLE, raising=False)
    monkeypatch.setattr(choice, "_GPU_DEVICES", [str(tmp_path)])


@pytest.fixture
def no_opengl(monkeypatch):
    def refuse(**_):
        raise Exception("libEGL.so.1 not loaded")

    monkeypatch.setattr(moderngl, "create_context", refuse)


def chosen():
    (drawer := choice.open_drawer()).close()
    return type(drawer)


@pytest.mark.parametrize(
    ("name", "wanted", "kind"),
    [
        ("NVIDIA GeForce RTX 3060/PCIe/SSE2", "", OpenGlDrawer),
        ("AMD Radeon RX 6600 (navi23, LLVM 15.0.6, DRM 3.49)", "auto", OpenGlDrawer),
        ("Apple M2", " Software\r", SoftwareDrawer),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "", SoftwareDrawer),
        ("D3D12 (Microsoft Basic Render Driver)", "", SoftwareDrawer),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "OpenGL", OpenGlDrawer),
    ],
)
def test_opengl_draws_on_a_real_gpu_unless_told_otherwise(name, wanted, kind, monkeypatch):
    monkeypatch.setenv(choice.VARIABLE, wanted)
    monkeypatch.setattr(
        moderngl.Context,
        "info",
        property(
            lambda _, sizes=2**14: {
                "GL_RENDERER": name,
                "GL_MAX_TEXTURE_SIZE": sizes,
                "GL_MAX_RENDERBUFFER_SIZE": sizes,
            }
        ),
    )
    assert chosen() is kind


def test_a_machine_with_no_opengl_draws_in_software(no_opengl):
    assert chosen() is SoftwareDrawer


def test_linux_with_no_graphics_device_does_not_even_load_opengl(monkeypatch, tmp_path):
    monkeypatch.setattr(choice, "_GPU_DEVICES", [str(tmp_path / "renderD*")])
    monkeypatch.setattr(choice, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(choice, "_opengl", pytest.fail)
    assert chosen() is SoftwareDrawer


def test_insisting_on_opengl_where_there_is_none_gives_the_remedy(no_opengl, monkeypatch):
    monkeypatch.setenv(choice.VARIABLE, "opengl")
    with pytest.raises(FragreelError, match=r"OpenGL 3\.3 .*libEGL.*(apt-get install|driver)"):
        chosen()


def test_an_unknown_way_to_draw_is_refused(monkeypatch):
    monkeypatch.setenv(choice.VARIABLE, "vulkan")
    with pytest.raises(InputError, match=r"FRAGREEL_DRAWING.*'vulkan'.*auto, opengl or software"):
        chosen()
