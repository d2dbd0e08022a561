import { LoaderCircle } from 'lucide-static';
import { Icon } from '../../ui/icon.tsx';

interface ButtonProps {
  label: string;
  icon?: string;
  /** Classes of `.button`. A `square` one shows its icon alone. */
  look?: string;
  busy?: boolean;
  autofocus?: boolean;
  /** Without it the button submits its form. */
  onClick?: () => void;
}

export function Button({ label, icon, look = '', busy, autofocus, onClick }: ButtonProps) {
  const square = look.includes('square');
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look}`}
      title={square ? label : undefined}
      aria-busy={busy}
      autofocus={autofocus}
      onClick={onClick}
    >
      {busy ? <Spinner /> : icon && <Icon svg={icon} />}
      <span class={square ? 'unseen' : 'button-label'}>{label}</span>
    </button>
  );
}

export const Spinner = () => <Icon svg={LoaderCircle} class="spinning" />;
