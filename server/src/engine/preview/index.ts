export { liveSpans } from './live-spans';
export { previewHeredocAt } from './preview';
