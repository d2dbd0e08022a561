export type Graphics = 'fast' | 'slow' | 'none';

const newContext = (attributes?: WebGLContextAttributes) =>
  document.createElement('canvas').getContext('webgl2', attributes);

function probe(): Graphics {
  const accelerated = newContext({ failIfMajorPerformanceCaveat: true });
  const context = accelerated ?? newContext();
  if (!context) return 'none';
  const names = context.getExtension('WEBGL_debug_renderer_info');
  const name = names ? context.getParameter(names.UNMASKED_RENDERER_WEBGL) : '';
  context.getExtension('WEBGL_lose_context')?.loseContext();
  return accelerated && !/swiftshader|llvmpipe|software/i.test(name) ? 'fast' : 'slow';
}

let probed: Graphics | undefined;

/** What this browser can draw with. It is asked once, since a browser logs each context that it refuses. */
export function graphics(): Graphics {
  probed ??= probe();
  return probed;
}

export function requireGraphics(): void {
  if (graphics() !== 'none') return;
  const message =
    'The island is drawn with WebGL 2, which is turned off or missing in this browser. Turn on hardware acceleration in its settings, or use another browser.';
  throw Object.assign(new Error(message), { code: 'no_webgl' });
}
