import {
  Ban,
  ClipboardList,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
  Wallet,
  type LucideIcon,
} from 'lucide-react'
import type { ItemKind } from '#shared/inbox'
import type { Tone } from '../ui/tone'

export const LOOKS: Record<ItemKind, { icon: LucideIcon; tone: Tone }> = {
  permission: { icon: ShieldQuestionMark, tone: 'warning' },
  denial: { icon: Ban, tone: 'danger' },
  question: { icon: MessageCircleQuestionMark, tone: 'warning' },
  plan: { icon: ClipboardList, tone: 'warning' },
  budget: { icon: Wallet, tone: 'warning' },
}
