# npm runs this after an install, before it packs, and for a git dependency, all of which need a build.
# An install without the development tools has no compiler.
[ -d node_modules/typescript ] || exit 0
# The first `npx rookery` in a checkout runs it too, and should not keep its user waiting.
[ "$npm_command" = exec ] && [ -f dist/apps/cli/src/main.js ] && exit 0
exec npm run -s build
