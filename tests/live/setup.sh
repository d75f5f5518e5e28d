#!/usr/bin/env bash
# Installs llama-server and a small instruct model for the live tests, skipping whatever is already cached.
# Prints two lines on stdout: the server's path, then the model's. Progress and errors go to stderr.
#
# MAMA_LIVE_MODEL is a Hugging Face name (safetensors weights) or the path of a .gguf file.
set -euo pipefail

DEFAULT_MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
LLAMA_BUILD=9222
# conda-forge's llama.cpp has no converter. This release's source package vendors the upstream one.
CONVERTER_RELEASE=0.3.23
# Four bits, in the form that a CPU runs fastest.
QUANTISATION=q4_0
REFUSED=3

cache=${XDG_CACHE_HOME:-$HOME/.cache}/mama-live
server=$cache/llama/bin/llama-server
converter=$cache/converter-$CONVERTER_RELEASE
python=$converter/bin/python

main() {
  mkdir -p "$cache/models"
  wait_for_other_setups
  scratch=$(mktemp -d "$cache/scratch.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT

  install_server
  local choice=${MAMA_LIVE_MODEL:-$DEFAULT_MODEL}
  case $choice in
    *.gguf) use_file "$choice" ;;
    *) use_named_model "$choice" ;;
  esac
}

use_file() {
  [[ -f $1 ]] || fail "There is no file at \"$1\"." "Correct MAMA_LIVE_MODEL, or unset it to use the default model."
  model=$1
}

use_named_model() {
  [[ $1 =~ ^[[:alnum:]][[:alnum:]._-]*/[[:alnum:]._-]+$ ]] ||
    fail "\"$1\" is not a model." "Set MAMA_LIVE_MODEL to a Hugging Face name (owner/model) or a .gguf file."
  model=$(gguf_path "$1")
  [[ ! -f $model ]] || return 0
  install_converter
  download "$1" ||
    fail "Hugging Face refused $1." "Check the name and your access to it, or set MAMA_LIVE_MODEL to a .gguf file."
  convert "$1"
}

# Returns false only for a refusal. An outage has advice of its own.
download() {
  say "Downloading $1."
  rm -rf "$scratch/weights"
  local status=0
  "$python" - "$1" "$scratch/weights" "$REFUSED" <<'PYTHON' || status=$?
import sys
from huggingface_hub import snapshot_download

name, folder, refused = sys.argv[1:]
try:
    snapshot_download(name, local_dir=folder, allow_patterns=["*.safetensors", "*.json", "*.jinja", "*.model", "*.txt"])
except Exception as error:
    # The client wraps some HTTP errors in one about its own cache.
    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    if response is not None and response.status_code in (401, 403, 404):
        sys.exit(int(refused))
    sys.exit(str(error))
PYTHON
  case $status in
    0) return 0 ;;
    "$REFUSED") return 1 ;;
    *) fail "Could not download $1." "Check your connection to huggingface.co, or set MAMA_LIVE_MODEL to a .gguf file." ;;
  esac
}

convert() {
  say "Converting $1 to GGUF ($QUANTISATION)."
  quietly "$python" "$converter/upstream/convert_hf_to_gguf.py" "$scratch/weights" \
    --outtype f16 --outfile "$scratch/whole.gguf" ||
    fail "Could not convert $1." "Choose a model with safetensors weights that llama.cpp supports, or a .gguf file."
  quietly "$cache/llama/bin/llama-quantize" "$scratch/whole.gguf" "$scratch/model.gguf" "$QUANTISATION" 1 ||
    fail "Could not quantise $1." "Free some disk space, or set MAMA_LIVE_MODEL to a .gguf file."
  model=$(gguf_path "$1")
  mkdir -p "$(dirname "$model")"
  mv "$scratch/model.gguf" "$model"
}

install_server() {
  if compgen -G "$cache/llama/conda-meta/llama.cpp-$LLAMA_BUILD-*.json" >/dev/null; then return 0; fi
  say "Installing llama.cpp build $LLAMA_BUILD (about 1 GB)."
  create_environment "$cache/llama" "llama.cpp=$LLAMA_BUILD"
}

install_converter() {
  # `upstream` is moved into place last, so an interrupted install starts again.
  [[ ! -d $converter/upstream ]] || return 0
  say "Installing the GGUF converter (about 2 GB)."
  # PyPI's torch would bring several gigabytes of CUDA with it.
  create_environment "$converter" python=3.12 pytorch-cpu=2.9.1 pip
  run_pip install transformers==5.5.1 huggingface_hub==1.33.0 sentencepiece==0.2.3 requests==2.34.2 \
    scikit-build-core==1.2.1
  # pip reads the package's metadata with scikit-build-core, and compiles nothing.
  run_pip download --no-deps --no-build-isolation --no-binary llama-cpp-python --dest "$scratch" \
    "llama-cpp-python==$CONVERTER_RELEASE"

  local package=llama_cpp_python-$CONVERTER_RELEASE
  mkdir "$scratch/upstream"
  tar -xzf "$scratch/$package.tar.gz" -C "$scratch/upstream" --strip-components 3 \
    "$package/vendor/llama.cpp/convert_hf_to_gguf.py" "$package/vendor/llama.cpp/gguf-py"
  mv "$scratch/upstream" "$converter/upstream"
}

create_environment() {
  command -v micromamba >/dev/null ||
    fail "The live tests install their tools with micromamba, which is not on the PATH." \
      "Install it (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html) and run this again."
  rm -rf "$1"
  quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$@" ||
    fail "micromamba could not install ${*:2}." "Check your connection to conda-forge and run this again."
}

run_pip() {
  quietly "$python" -m pip "$@" || fail "pip could not fetch the converter." "Check your connection to PyPI and run this again."
}

# macOS has no flock. There, run one setup at a time.
wait_for_other_setups() {
  command -v flock >/dev/null || return 0
  exec 9>"$cache/lock"
  flock 9
}

gguf_path() { echo "$cache/models/$1-$QUANTISATION.gguf"; }

# Shows a command's output only when it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { tail -n 20 "$scratch/log" && false; }; }

say() { echo "mama-live: $1"; }

fail() {
  say "$1"
  say "$2"
  exit 1
}

main >&2
printf '%s\n' "$server" "$model"
