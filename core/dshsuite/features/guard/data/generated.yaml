# Output that a tool can make again. A file that git tracks never counts. The fields are described in
# state/generated.py.

folders: >-
  node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .astro .angular .expo .docusaurus .turbo .vite
  .parcel-cache .nyc_output .sass-cache .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
  .eggs .venv .ipynb_checkpoints htmlcov .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-out CMakeFiles
  DerivedData .terraform .serverless .aws-sam storybook-static playwright-report test-results
folder-patterns: '.+\.egg-info | cmake-build-.+ | bazel-.+'
build-folders: build _build dist target coverage
ignored-folders: >-
  out .output .build bin obj lib libs esm cjs es types vendor deps Pods venv env tmp .tmp temp cache caches log logs gen
  generated _site site .vercel .netlify .wrangler release debug Release Debug
markers: CACHEDIR.TAG pyvenv.cfg CMakeCache.txt

files: |
  .* \. (pyc|pyo|o|obj|class|tsbuildinfo|log(\.\d+)?|tmp|temp|pid|lock|sock|swp|rej|orig|prof|gc(da|no)|(js|css)\.map)
  | \.DS_Store | Thumbs\.db | \.coverage(\..+)? | \.eslintcache | coverage\.(xml|out|json) | lcov\.info | junit\.xml
  | nohup\.out | a\.out | package-lock\.json | pnpm-lock\.yaml | bun\.lockb | go\.sum | .*~
ignored-files: '.* \. (so|dylib|dll|exe|a|lib|pdb|wasm|jar|war|whl|egg|tgz|test|d\.ts|min\.(js|css)|aux|toc|cache)'
